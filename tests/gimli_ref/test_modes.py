import json

import pytest

import trailsmith
from trailsmith import InputError, gimli_decrypt, gimli_encrypt, gimli_hash

KEY, NONCE = bytes(range(32)), bytes(range(16))


def known_answers(path):
    for entry in path.read_text().strip().split("\n\n"):
        fields = (line.partition("=") for line in entry.splitlines()[1:])
        yield {name.strip(): bytes.fromhex(value) for name, _, value in fields}


def test_one_known_answer_of_each_mode():
    assert gimli_hash(b"").hex().startswith("27ae20e95fbc2bf01e972b0015eea431c20fc8818f25bc6d")
    assert gimli_hash(b"Speak words we can all understand!", padding="2017").hex() == (
        "8dd4d132059b72f8e8493f9afb86c6d86263e7439fc64cbb361fcbccf8b01267"
    )
    assert gimli_encrypt(KEY, NONCE, b"", b"\0").hex() == "e8d50453f84b575412327d7c0302d8d3"


@pytest.mark.parametrize("length", [0, 1, 15, 16, 17, 32, 45])
def test_decryption_undoes_encryption_and_notices_any_changed_byte(length):
    message = bytes(range(length))
    sealed = gimli_encrypt(KEY, NONCE, message, b"header")
    assert gimli_decrypt(KEY, NONCE, sealed, b"header") == message
    changed = [sealed[:i] + bytes([sealed[i] ^ 1]) + sealed[i + 1 :] for i in range(len(sealed))]
    for forged in [*changed, sealed[:-1], b""]:
        with pytest.raises(InputError, match="tag"):
            gimli_decrypt(KEY, NONCE, forged, b"header")


def test_a_short_key_is_refused():
    with pytest.raises(InputError, match="key has 31 bytes"):
        gimli_encrypt(KEY[1:], NONCE, b"")


def test_all_nist_hash_answers(vectors):
    answers = list(known_answers(vectors / "gimli24v1-hash.kat"))
    assert len(answers) == 1025
    assert all(gimli_hash(answer["Msg"]) == answer["MD"] for answer in answers)


def test_all_nist_cipher_answers(vectors):
    answers = list(known_answers(vectors / "gimli24v1-aead.kat"))
    assert len(answers) == 1089
    for answer in answers:
        assert (
            gimli_encrypt(answer["Key"], answer["Nonce"], answer["PT"], answer["AD"])
            == answer["CT"]
        )
        assert (
            gimli_decrypt(answer["Key"], answer["Nonce"], answer["CT"], answer["AD"])
            == answer["PT"]
        )


def test_all_2017_vectors(vectors):
    data = json.loads((vectors / "gimli.json").read_text())
    assert (
        trailsmith.eval("gimli", data["permutation"]["input"]).words
        == data["permutation"]["output"]
    )
    for vector in data["hash2017"]:
        assert (
            gimli_hash(bytes.fromhex(vector["message"]), padding="2017").hex() == vector["digest"]
        )
