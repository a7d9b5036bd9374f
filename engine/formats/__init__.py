"""What a bundle's files hold: the heads' settings, earlier formats, and checksums."""
