import bpy
import pytest

from support.extension import enabled_extension


@pytest.fixture(scope="module")
def addon(tmp_path_factory):
    with enabled_extension(tmp_path_factory.mktemp("repository")) as entry:
        yield entry


@pytest.fixture
def rig(addon, fresh_file):
    bpy.ops.creature.add_sample()
    return bpy.context.object
