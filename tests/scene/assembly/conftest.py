import shutil

import bpy  # noqa: F401  so that `fresh_file` resets it
import pytest

from creature_tools.jobs.job import finish
from creature_tools.jobs.wardrobe import wardrobe


@pytest.fixture(scope="session")
def sample(tmp_path_factory):
    """The sample wardrobe. Tests that change it take `own`."""
    return finish(wardrobe.steps(str(tmp_path_factory.mktemp("sample")), wardrobe.Settings("sample"))).folder


@pytest.fixture
def own(sample, tmp_path):
    return shutil.copytree(sample, tmp_path / "my wardrobé")
