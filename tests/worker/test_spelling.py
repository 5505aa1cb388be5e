"""Guessing the name that was meant."""

import pytest

from sphinx_copyfrom.worker.inspection.spelling import is_slip, likely_meant

NAMES = [f"{verb}_{number}" for verb in ("clear", "grad", "load") for number in range(1000)]


@pytest.mark.parametrize(
    ("word", "meant"),
    [("clear_gradients", "clear_grad"), ("laod_123", "load_123"), ("ReLu", "ReLU"), ("zzz", None)],
)
def test_among_thousands(word, meant):
    assert likely_meant(word, [*NAMES, "clear_grad", "ReLU"]) == meant


def pairs(text):
    return [pair.split(":") for pair in text.split()]


@pytest.mark.parametrize(
    ("word", "name"),
    pairs("""
        maxpool:max_pool ReLu:ReLU exlusive:exclusive shwon:shown aera:area ad:add colour:color
        get_itme:get_item load_config:load_configuration batch_size:max_batch_size
        DataLodaer:DataLoader as_aray:asarray keep_dim:keepdims
        optimiser:optimizer Conv2d:Conv2D item:items 读取文件:读取文件夹
    """),
)
def test_another_spelling_is_suggested(word, name):
    assert likely_meant(word, [name]) == name


@pytest.mark.parametrize(
    ("word", "name"),
    pairs("""
        delay_ms:delay_us wait_s:wait_ms limit_gb:limit_mb fetch_async:fetch_sync xticks:yticks
        to_csv:to_tsv argmin:argmax b64encode:b64decode unpack:pack lock:unlock ifft:fft
        lstrip:rstrip conv3d:conv2d log2:log upload_file:download_file is_valid:is_invalid
        rgb_to_hsv:hsv_to_rgb ReadError:LoadError open_cache_file:cache_file delay_s:delay
        FastParser:Parser is_empty:is_not_empty set_value:get_value include:exclude
        wait_sec:wait_msec size_bytes:size_kbytes tanh:tan
        max_bytes:max_bits enable_log:disable_log arcsin:arccos milliseconds:microseconds
    """),
)
def test_a_name_with_another_meaning_is_not(word, name):
    assert likely_meant(word, [name]) is None


def test_a_less_alike_name_with_the_same_meaning_is_preferred():
    assert likely_meant("set_xlim", ["set_ylim", "set_xlimits"]) == "set_xlimits"


@pytest.mark.parametrize(
    ("word", "expected"), [("ReLu", True), ("exlusive", True), ("loads", False), ("conv3d", False)]
)
def test_what_is_a_mere_slip(word, expected):
    assert is_slip(word, ["ReLU", "exclusive", "load", "conv2d"]) is expected
