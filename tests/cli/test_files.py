import pytest
from pydantic import BaseModel

import evotell as et
from evotell.cli.files import MAX_BYTES, UsageError, read_toml


class Settings(BaseModel, extra="forbid"):
    runs: int
    strategies: list[et.Strategy] = []


def read(tmp_path, content):
    path = tmp_path / "file.toml"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return read_toml(path, Settings)


def test_a_file_saved_on_windows_reads_like_a_clean_one(tmp_path):
    text = '\ufeffruns = 3\r\n[[strategies]]\r\nkind = "GA"\r\n'
    assert read(tmp_path, text) == Settings(runs=3, strategies=[et.GA()])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "runs: this key is required"),
        ("runs = 1\nrnus = 2", "rnus: unknown key"),
        ('runs = "many"', "runs: should be a valid integer.*got 'many'"),
        ('runs = 1\nstrategies = [{kind = "GA", size = 0}]', r"strategies\[0\].size: .*got 0"),
        ('runs = 1\nstrategies = [{kind = "AG"}]', r"strategies\[0\]: unknown kind 'AG'"),
        ("runs = 1\nruns = 2\n", "not valid TOML.*line 2"),
        ("runs =\xa01", r"line 1.*'runs =\\xa01'"),
        ("runs = 1\n# é".encode("cp1252"), r"not UTF-8 text \(at line 2\)"),
        ("runs = 1".encode("utf-16"), "not UTF-8"),
        ("runs = " + "9" * 5000, "not valid TOML"),
        ("runs = " + "[" * 100_000, "nested past the limit"),
        ("runs = " + "[" * 40 + "]" * 40, "nested past the limit"),
        ("a." * 400_000 + "a = 1", "nested past the limit"),
        ("[" + '"a" . ' * 100_000 + "a]", "nested past the limit"),
        ("#" * (MAX_BYTES + 1), "past the limit of 1,000,000 bytes"),
        ("runs = 1\n" + "\n".join(f"k{i} = 1" for i in range(50)), "and 40 more"),
    ],
    ids=lambda value: value[:20],
)
def test_a_mistake_is_named(tmp_path, content, message):
    with pytest.raises(UsageError, match=message):
        read(tmp_path, content)
