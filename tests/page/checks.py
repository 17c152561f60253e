"""What every page must pass, at every size."""

from tests.programs import node_package

SIZES = [(360, 640), (844, 390), (768, 1024), (1024, 768), (1366, 768), (1920, 1080)]


async def accessibility_faults(page):
    """Those that axe-core calls serious or critical."""
    if not await page.evaluate("'axe' in window"):
        axe = (node_package("axe-core") / "axe.min.js").read_text(encoding="utf-8")
        await page.evaluate(f"() => {{ {axe} }}")
    violations = (await page.evaluate("axe.run({ resultTypes: ['violations'] })"))["violations"]
    serious = [it for it in violations if it["impact"] in ("serious", "critical")]
    return [(it["id"], [node["target"] for node in it["nodes"][:4]]) for it in serious]


async def overflowing(page):
    """What sticks out at the side of the screen, or of the open dialog."""
    return await page.evaluate(
        """() => [document.documentElement, ...document.querySelectorAll("dialog[open]")]
            .filter((box) => box.scrollWidth > box.clientWidth).map((box) => box.tagName)"""
    )
