import pytest

from website import build


def test_a_directory_of_other_files_is_not_replaced(tmp_path):
    (tmp_path / "thesis.tex").write_text("text")
    with pytest.raises(SystemExit, match="not a built site"):
        build.build_site(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["thesis.tex"]


def test_a_failed_build_leaves_the_previous_site(tmp_path, monkeypatch):
    def fail_execution(path):
        raise RuntimeError("A cell failed.")

    monkeypatch.setattr(build, "load_executed_notebook", fail_execution)
    for name in (".buildinfo", "index.html"):
        (tmp_path / name).write_text("previous")
    with pytest.raises(RuntimeError, match="A cell failed"):
        build.build_site(tmp_path)
    assert (tmp_path / "index.html").read_text() == "previous"
