import random
import socket
import subprocess
import sys
import traceback
from unittest.mock import patch

import pytest

import s3
from newsmill.transforms.base import storage
from newsmill.transforms.base.storage import s3 as objects_module
from newsmill.transforms.base.storage.access import find_access
from newsmill.transforms.errors import InputError, NewsmillError
from support import here

pytestmark = pytest.mark.slow


@pytest.fixture
def bucket():
    return s3.new_bucket()


def test_objects_behave_as_files_do(bucket, tmp_path):
    def observed(root):
        for name in ("a/one", "a/b/two %41+#?", "a/空", "ab"):
            storage.write_bytes(f"{root}/{name}", b"" if "空" in name else name.encode())
        with pytest.raises(MemoryError), storage.create(f"{root}/a/half") as file:
            file.write(b"half")
            raise MemoryError
        paths = [root + name for name in ("", "/a", "/a/one", "/a/空", "/a/half", "/a/b")]
        found = [[(storage.is_file(p), storage.is_folder(p), storage.names_in(p)) for p in paths]]
        found += [storage.sizes(paths), list(map(storage.read_if_there, paths[2:5]))]
        for path in storage.files_below(root):
            with storage.open_file(path) as opened, storage.map_file(path) as mapped:
                found.append((path.removeprefix(root), opened.read(), mapped.read()))
        storage.remove(f"{root}/a")
        storage.remove(f"{root}/missing")
        return found, storage.names_in(root)

    assert observed(f"{bucket}/top") == observed(str(tmp_path))


def test_any_reads_give_the_bytes_that_were_written(bucket):
    chance = random.Random(0)
    data = chance.randbytes(11 << 20)
    with patch.object(objects_module, "_PART_BYTES", 5 << 20), storage.create(f"{bucket}/f") as out:
        out.write(data)
    with storage.open_file(f"{bucket}/f") as file:
        for _ in range(12):
            start = len(data) - chance.randrange(10 ** chance.randint(1, 7))
            file.seek(start)
            sizes = [chance.randrange(10 ** chance.randint(1, 5)) for _ in range(5)]
            assert b"".join(map(file.read, sizes)) == data[start : start + sum(sizes)]
    with storage.map_file(f"{bucket}/f") as file:
        assert file.read() == data


def test_an_object_that_is_replaced_while_open_is_an_error(bucket):
    storage.write_bytes(f"{bucket}/f", b"a" * 200_000)
    with storage.open_file(f"{bucket}/f") as file:
        storage.write_bytes(f"{bucket}/f", b"b" * 200_000)
        with pytest.raises(NewsmillError, match="was replaced"):
            file.read()


@pytest.mark.parametrize(
    ("environment", "message"),
    [
        ({"AWS_ACCESS_KEY_ID": None, "AWS_SECRET_ACCESS_KEY": None}, "needs keys"),
        ({"AWS_SECRET_ACCESS_KEY": None}, "cannot be loaded"),
        ({"AWS_ACCESS_KEY_ID": "dummy-wrong"}, "refused the keys"),
        ({"AWS_ACCESS_KEY_ID": "dummy-\nwrong"}, "control character"),
        ({"AWS_REGION": "us\neast"}, "AWS_REGION"),
        ({"AWS_ENDPOINT_URL": "http://dummy-key:dummy-secret@127.0.0.1"}, "with no keys in it"),
        ({"AWS_ENDPOINT_URL": "127.0.0.1:1"}, "must be like"),
    ],
)
def test_bad_access_is_named_and_no_key_is_shown(bucket, monkeypatch, environment, message):
    for name, value in environment.items():
        monkeypatch.setenv(name, value) if value else monkeypatch.delenv(name)
    with pytest.raises(InputError, match=message) as raised:
        storage.is_file(f"{bucket}/manifest.json")
    assert "dummy" not in "".join(traceback.format_exception(raised.value))


@pytest.mark.parametrize(
    ("address", "message"),
    [
        ("s3://no-such-bucket/corpus", "has no bucket no-such-bucket"),
        ("s3://dummy:dummy@bucket/corpus", "AWS_ACCESS_KEY_ID"),
        ("s3://", "s3://BUCKET/PATH"),
        ("s3://bucket/../other", "without .."),
        ("gs://bucket/corpus", "s3://"),
    ],
)
def test_a_bad_address_is_named(bucket, address, message):
    for command in (["verify", address], ["run", address, "--dry-run"]):
        said = here(*command, status=2).stderr
        assert message in said and "dummy" not in said


def test_a_server_that_is_down_is_not_the_inputs_fault(bucket, monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        # This variable comes before AWS_ENDPOINT_URL, whose server is up.
        endpoint = f"http://127.0.0.1:{closed.getsockname()[1]}"
        monkeypatch.setenv("AWS_ENDPOINT_URL_S3", endpoint)
        assert f"{endpoint} does not answer" in here("verify", bucket, status=1).stderr


def test_a_profile_gives_keys_and_server(bucket, monkeypatch, tmp_path):
    (tmp_path / "config").write_text(
        f"[profile mine]\nendpoint_url={s3.ENDPOINT}\nregion=eu-west-1\n"
        f"aws_access_key_id={s3.KEY}\naws_secret_access_key={s3.SECRET}\n"
    )
    for name in ("AWS_ENDPOINT_URL", "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_REGION"):
        monkeypatch.delenv(name)
    monkeypatch.setenv("AWS_CONFIG_FILE", str(tmp_path / "config"))
    monkeypatch.setenv("AWS_PROFILE", "mine")
    access = find_access()
    assert (access.endpoint, access.region) == (s3.ENDPOINT, "eu-west-1")
    monkeypatch.setenv("AWS_ENDPOINT_URL", s3.ENDPOINT)
    assert storage.names_in(bucket) == []


@pytest.mark.parametrize(("disabled", "asked"), [("", False), ("true", False), ("false", True)])
def test_instance_metadata_is_asked_only_on_request(monkeypatch, disabled, asked):
    for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"):
        monkeypatch.delenv(name)
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", disabled)
    with (
        patch("socket.socket", side_effect=AssertionError("no request may be made")),
        patch("botocore.credentials.InstanceMetadataProvider.load", return_value=None) as load,
        pytest.raises(InputError, match="needs keys"),
    ):
        find_access()
    assert load.called == asked


def test_local_work_loads_no_s3_library(corpus):
    script = (
        "import sys, newsmill.flows.run, newsmill.flows.request, newsmill.sql as sql\n"
        "sql.connect(sys.argv[1]).execute('SELECT count(*) FROM documents')\n"
        "assert not {'obstore', 'botocore', 'fsspec'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script, corpus], check=True)
