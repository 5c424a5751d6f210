"""Repairing a corpus: its manifest first, then its files, then those of older versions."""

from dataclasses import dataclass, field

from newsmill.transforms.base import storage
from newsmill.transforms.corpus.manifest import MANIFEST, Manifest, packed, stored_manifest
from newsmill.transforms.corpus.versions import last_published, newest_version
from newsmill.transforms.stages.publishing import losses
from newsmill.transforms.stages.publishing.lock import while_locked
from newsmill.transforms.stages.publishing.mend import Mender
from newsmill.transforms.stages.publishing.publish import WriteDerived, publish, write_manifest
from newsmill.transforms.stages.publishing.tokenizer_copies import (
    MODEL_COPY,
    VOCAB_COPY,
    copy_tokenizer,
)
from newsmill.transforms.stages.publishing.verify import Tick, older_faults, verify
from newsmill.transforms.work.resume import discard
from newsmill.transforms.work.staging import CorpusFolder


@dataclass
class Repaired:
    """What became of each damaged file, by path. `ways_on` are for those that are `lost`."""

    manifest: Manifest
    mended: dict[str, str] = field(default_factory=dict)
    given_up: dict[str, str] = field(default_factory=dict)
    lost: dict[str, str] = field(default_factory=dict)
    ways_on: list[str] = field(default_factory=list)
    # Those that only older versions need, and that stay damaged.
    older: dict[str, str] = field(default_factory=dict)


def repair(
    folder: CorpusFolder, write_derived: WriteDerived, tick: Tick, *, allow_missing: bool
) -> Repaired:
    """Mend what can be mended. The caller has locked the folder.

    It publishes a version only if a file came out with other bytes or, with `allow_missing`, is
    given up. No file is deleted.
    """
    base, faults = newest_version(folder.root)
    done, last = Repaired(base), max(base.version, last_published(folder.root))
    if last > base.version:
        lost = {stored_manifest(last): f"is lost, and all that came after version {base.version}"}
        if not allow_missing:
            return Repaired(base, lost=lost, ways_on=[losses.way_without(folder.root)])
        done.given_up |= lost
    with while_locked(folder):
        _restore_manifests(folder, faults, done)
    faults = verify(folder, base, tick).faults
    copies = {name: faults.pop(name) for name in (MODEL_COPY, VOCAB_COPY) if name in faults}
    mender = Mender(folder, last + 1, faults)
    with while_locked(folder):
        mended = mender.mend(base)
    done.mended |= mender.mended
    for path, held in losses.dispensable(base, faults).items():
        faults[path] += f": {held}"
        if allow_missing:
            done.given_up[path] = faults.pop(path)
    done.lost = faults
    if mended != base or done.given_up:
        notes = [f"Given up: {path} {fault}." for path, fault in done.given_up.items()]
        done.manifest = losses.repaired_version(folder, mended, last + 1, done.given_up, notes)
        publish(folder, done.manifest, write_derived)
    with while_locked(folder):
        if not {base.tokenizer.model.path, base.tokenizer.vocab.path} & faults.keys():
            copy_tokenizer(folder, done.manifest)
            done.mended |= {name: f"{fault}: written again" for name, fault in copies.items()}
        _mend_older(folder, done)
    if done.mended or done.lost or done.older:
        discard(folder.work)
    if mender.mended and not done.lost:
        done.lost = verify(folder, done.manifest, tick).faults
    if done.lost:
        done.ways_on = losses.ways_on(folder.root, done.manifest, done.lost)
    elif done.manifest is base:
        with while_locked(folder):
            write_derived(base)
    return done


def _restore_manifests(folder: CorpusFolder, faults: dict[str, str], done: Repaired) -> None:
    stored = stored_manifest(done.manifest.version)
    if stored in faults:
        storage.write_bytes(folder.published(stored), packed(done.manifest), durable=True)
        done.mended[stored] = f"{faults[stored]}: restored from {MANIFEST}"
    if MANIFEST in faults:
        write_manifest(folder, done.manifest)
        done.mended[MANIFEST] = f"{faults[MANIFEST]}: restored from {stored}"


def _mend_older(folder: CorpusFolder, done: Repaired) -> None:
    """Their files must come out exactly, as a saved position in training depends on them."""
    for older, faults in older_faults(folder, done.manifest):
        mender = Mender(folder, done.manifest.version + 1, faults, only_exactly=True)
        if older:
            mender.mend(older)
        done.mended |= mender.mended
        done.older |= faults
