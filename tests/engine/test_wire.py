import contextlib
import io
import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from qkv.running.values import Opaque, TensorData, decode, encode, identical, live, plain
from qkv_grader.engine.framing import LENGTH, Disconnected, TooLarge
from qkv_grader.engine.wire import Channel, pack, unpack

seeded = settings(derandomize=True, database=None, max_examples=150, deadline=None)


@st.composite
def laid_out_arrays(draw):
    dtype = draw(st.sampled_from(["f4", "f8", "i8", "?", ">f8", "c16"]))
    array = draw(arrays.arrays(dtype, arrays.array_shapes(min_dims=0, max_dims=4, max_side=3)))
    array = array.transpose(draw(st.permutations(range(array.ndim))))
    return array.view(TensorData) if draw(st.booleans()) else array


values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text() | laid_out_arrays(),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.tuples(inner, inner)
        | st.dictionaries(st.sampled_from(["array", "tuple", "dict", "x"]), inner)
    ),
    max_leaves=6,
)


@seeded
@given(values)
def test_plain_data_survives_the_wire_and_json(value):
    assert identical(unpack(pack(value)), value)
    assert identical(decode(json.loads(json.dumps(encode(value), allow_nan=False))), value)


@seeded
@given(values, st.data())
def test_damaged_bytes_give_a_value_or_a_value_error(value, data):
    packed = bytearray(pack(value))
    packed[data.draw(st.integers(0, len(packed) - 1))] = data.draw(st.integers(0, 255))
    with contextlib.suppress(ValueError):
        survivor = unpack(bytes(packed[: data.draw(st.integers(0, len(packed)))]))
        assert identical(plain(survivor), survivor)


def test_memory_layout_survives():
    array = np.zeros((2, 3, 4)).transpose(1, 2, 0)
    assert live(unpack(pack(plain(array)))).strides == array.strides


@pytest.mark.parametrize("dtype", ["|O8", "|O", "<U4", "|V8", "<f8,O", 7])
def test_only_numeric_arrays_are_read(dtype):
    with pytest.raises(ValueError):
        decode({"array": [dtype, [1], [0], 0]}, [bytes(16)])


def test_objects_do_not_cross():
    endless = []
    endless.append(endless)
    assert plain(np.array([object()])) == Opaque("ndarray")
    assert "Opaque" in repr(plain(endless))


def test_a_message_past_the_limit_is_refused_unread():
    with pytest.raises(TooLarge):
        Channel(io.BytesIO(LENGTH.pack(2**31)), io.BytesIO(), limit=1000).receive()


def test_a_cut_off_message_is_a_disconnection():
    with pytest.raises(Disconnected):
        Channel(io.BytesIO(LENGTH.pack(9) + b"abc"), io.BytesIO()).receive()
