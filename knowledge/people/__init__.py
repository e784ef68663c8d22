"""All that is held about one person: finding it, erasing it, and handing it over."""
