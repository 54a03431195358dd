"""trailsmith"""
