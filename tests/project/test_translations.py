"""Every message has a Korean translation, and every translation a message."""

import subprocess

from test_layers import BELOW, ROOT, sources


def test_the_catalogues_match_the_sources(tmp_path):
    files = [path for layer in BELOW for path in sources(layer)]
    template, korean = tmp_path / "all.pot", tmp_path / "ko.po"
    subprocess.run(
        ["xgettext", "-LC", "--from-code=UTF-8", "-k_", "-kN_", "-o", template, *files], check=True
    )
    subprocess.run(["msgcat", "--use-first", "-o", korean, *ROOT.glob("po/ko/*.po")], check=True)
    compared = subprocess.run(["msgcmp", korean, template], capture_output=True, text=True, check=False)
    unused = subprocess.run(["msgcomm", "-u", korean, template], capture_output=True, text=True, check=True)
    assert compared.returncode == 0, compared.stderr
    assert not unused.stdout

    merged = subprocess.run(["msgmerge", "-q", korean, template], capture_output=True, check=True)
    subprocess.run(
        ["msgfmt", "--check-format", "-o", tmp_path / "ko.mo", "-"], input=merged.stdout, check=True
    )
