"""GPT-2's way of storing bytes as printable letters, which most byte-level tokenizers share."""

_PRINTABLE = [*range(0x21, 0x7F), *range(0xA1, 0xAD), *range(0xAE, 0x100)]
_OTHERS = sorted(set(range(0x100)) - set(_PRINTABLE))
_LETTER_OF = {byte: 0x100 + index for index, byte in enumerate(_OTHERS)}
_BYTE_OF = {chr(_LETTER_OF.get(byte, byte)): bytes([byte]) for byte in range(0x100)}


def as_piece(data: bytes) -> str:
    """
    >>> as_piece(" ン".encode())
    'Ġãĥ³'
    """
    return data.decode("latin-1").translate(_LETTER_OF)


def as_bytes(piece: str) -> bytes:
    r"""
    >>> as_bytes("ãĥ³ãĥ")
    b'\xe3\x83\xb3\xe3\x83'
    """
    return b"".join([_BYTE_OF.get(letter) or letter.encode() for letter in piece])
