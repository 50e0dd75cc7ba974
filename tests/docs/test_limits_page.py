import re

from plbayes import limits
from tests.support.command import ROOT


def test_the_page_states_every_limit_with_its_value():
    page = (ROOT / "docs/limits.md").read_text("utf-8").replace(",", "")
    rows = re.findall(r"\| (\d+)(?:\^(\d+))? \| `(\w+)` \|", page)
    stated = {name: int(base) ** int(power or 1) for base, power, name in rows}
    assert stated == {name: value for name, value in vars(limits).items() if name.isupper()}
