"""Hugging Face `datasets`, kept from the network and from the developer's cache."""


def offline_datasets(monkeypatch, cache):
    # Imported here, so that collecting the other tests does not wait for it.
    import datasets

    for name in ("HF_HUB_OFFLINE", "HF_DATASETS_OFFLINE"):
        monkeypatch.setattr(datasets.config, name, True)
    monkeypatch.setattr(datasets.config, "HF_UPDATE_DOWNLOAD_COUNTS", False)
    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", cache / "datasets-cache")
    return datasets
