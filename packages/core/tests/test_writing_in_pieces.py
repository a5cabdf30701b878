import pytest

from workcrib_core.files import Files


def test_a_file_that_comes_in_pieces_is_written_whole_or_not_at_all(tmp_path):
    def failing():
        yield b"half"
        raise OSError("gone")

    files = Files(tmp_path, [tmp_path], tmp_path / "home")
    path = files.write("out.csv", iter([b"a,", b"b"]))
    with pytest.raises(OSError, match="gone"):
        files.write("out.csv", failing(), overwrite=True)
    assert path.read_bytes() == b"a,b"
    assert list(tmp_path.iterdir()) == [path]
