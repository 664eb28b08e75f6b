import huggingface_hub
import pytest

from footnoter.core.errors import FootnoterError
from footnoter.llm.hub import ModelFiles


def test_a_folder_is_read_in_place(tmp_path):
    (tmp_path / "config.json").write_text("{}")
    files = ModelFiles(str(tmp_path))
    assert files.listing() == ["config.json"]
    assert files.fetch("config.json") == tmp_path / "config.json"
    with pytest.raises(FootnoterError, match=r"has no tokenizer\.json"):
        files.fetch("tokenizer.json")


def test_a_mistyped_path_is_not_sent_to_the_hub():
    with pytest.raises(FootnoterError, match="neither an existing path nor a hub name"):
        ModelFiles("/no/such/folder").fetch("config.json")


def test_a_download_reports_progress_from_where_it_resumed(monkeypatch, capsys):
    def download(repo, filename, tqdm_class):
        with tqdm_class(total=100, initial=50) as bar:
            bar.update(25)
            bar.update(25)
        return filename

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    fractions = []
    ModelFiles("example/model").fetch("weights", fractions.append)
    assert fractions == [0.75, 1.0]
    assert capsys.readouterr() == ("", "")


def test_a_failed_download_names_cause_and_fix(monkeypatch):
    def download(*_, **__):
        raise OSError("No space left on device")

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    with pytest.raises(FootnoterError, match=r"No space left.*local copy"):
        ModelFiles("example/model").fetch("weights")
