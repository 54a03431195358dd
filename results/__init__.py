"""Committed tables, and the evidence behind them."""
