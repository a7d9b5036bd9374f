"""Re-encode a teacher's picture, which removes any script and where a photo was taken."""

import io

from PIL import Image, ImageOps

from engine.errors import InputError

MAX_BYTES, MAX_PIXELS = 20_000_000, 60_000_000
SIDE = 1400
FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "BMP")


def as_webp(content: bytes) -> bytes:
    try:
        with Image.open(io.BytesIO(content), formats=FORMATS) as opened:
            if opened.width * opened.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            opened.draft(None, (SIDE, SIDE))
            picture = ImageOps.exif_transpose(opened).convert("RGBA")
    except Image.DecompressionBombError as error:
        raise InputError(f"Use a picture of at most {MAX_PIXELS // 10**6} megapixels.") from error
    except (OSError, ValueError, SyntaxError) as error:
        raise InputError("This picture cannot be read. Use a JPEG, PNG, WebP or GIF.") from error
    picture.thumbnail((SIDE, SIDE))
    paper = Image.new("RGBA", picture.size, "white")  # black lines must show on the dark page
    paper.alpha_composite(picture)
    paper.convert("RGB").save(file := io.BytesIO(), "WEBP", quality=88)
    return file.getvalue()
