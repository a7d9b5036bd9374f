import io

import pytest
from PIL import ExifTags, Image

from engine.errors import OracyError
from ui.files import pictures


def saved(picture, form, **more):
    picture.save(file := io.BytesIO(), form, **more)
    return file.getvalue()


def test_a_phones_photo_is_turned_upright_made_small_and_loses_its_tags():
    tags = Image.Exif()
    tags[ExifTags.Base.Orientation], tags[ExifTags.Base.Artist] = 6, "A name"
    webp = pictures.as_webp(saved(Image.new("RGB", (4000, 2000)), "JPEG", exif=tags))
    assert (Image.open(io.BytesIO(webp)).size, b"A name" in webp) == ((700, 1400), False)


def test_a_clear_background_becomes_white():
    webp = pictures.as_webp(saved(Image.new("RGBA", (9, 9)), "PNG"))
    assert Image.open(io.BytesIO(webp)).getpixel((4, 4)) == (255, 255, 255)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"<svg><script/></svg>", "cannot be read"),
        (saved(Image.radial_gradient("L"), "PNG")[:500], "cannot be read"),
        (saved(Image.new("1", (9000, 9000)), "PNG"), "megapixels"),
    ],
    ids=["svg", "cut off", "huge"],
)
def test_what_is_no_picture_is_refused(content, message):
    with pytest.raises(OracyError, match=message):
        pictures.as_webp(content)
