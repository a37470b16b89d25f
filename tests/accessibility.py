from axe_playwright_python.sync_playwright import Axe


def serious_faults(page):
    """What axe finds serious or critical on the page as it stands, in the light theme and in the dark."""
    faults = []
    for theme in ("light", "dark"):
        page.emulate_media(color_scheme=theme)
        for fault in Axe().run(page).response["violations"]:
            if fault["impact"] in ("serious", "critical"):
                faults.append((theme, fault["id"], [node["html"][:120] for node in fault["nodes"][:3]]))
    page.emulate_media(color_scheme="light")
    return faults
