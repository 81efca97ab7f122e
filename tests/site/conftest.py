import shutil

import pytest

from ams.site import build
from ams.site.build import build_site
from ams.site.scaffold import scaffold
from tests.lab import online_lab, write
from tests.site.publishing import hostile, publish_attested, publish_everything


def _published(folder, say):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("AMS_HOME", str(folder / "home"))
        return build_site(publish_everything(folder, say))


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """The built site of a registry with one of everything. Its parent is the registry."""
    return _published(tmp_path_factory.mktemp("plain"), str)


@pytest.fixture(scope="session")
def hostile_site(tmp_path_factory):
    return _published(tmp_path_factory.mktemp("hostile"), hostile)


@pytest.fixture(scope="session")
def attested_site(tmp_path_factory, authority):
    """Built as if ams pinned the loopback authority, beacon and witness, so that they show as independent."""
    folder = tmp_path_factory.mktemp("attested")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("AMS_HOME", str(folder / "home"))
        with online_lab(folder, authority) as lab:
            publish_attested(lab)
        patch.setattr(build, "verify", lambda root: lab.verify(lab.trust))
        for name, content in scaffold("example.org/lab").items():
            write(lab.root / name, content)
        return build_site(lab.root)


@pytest.fixture
def registry(site, tmp_path):
    """A copy to spoil."""
    return shutil.copytree(site.parent, tmp_path / "registry", ignore=shutil.ignore_patterns(".git"))


@pytest.fixture
def built():
    """Builds the site of a Lab."""

    def build(lab):
        for name, content in scaffold("example.org/lab").items():
            write(lab.root / name, content)
        return build_site(lab.root)

    return build
