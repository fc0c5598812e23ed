"""vero's messages agree with protobuf's own library, on generated values."""

import inspect
import json
import random
import re
import struct
from contextlib import closing

import pytest
from google.protobuf import json_format
from google.protobuf.descriptor import FieldDescriptor as Field

from grpc_servers import POOL, PROTOS, Lab, message_class

COUNT = 60
RANGES = {Field.CPPTYPE_INT32: (-2**31, 2**31 - 1), Field.CPPTYPE_UINT32: (0, 2**32 - 1),
          Field.CPPTYPE_INT64: (-2**63, 2**63 - 1), Field.CPPTYPE_UINT64: (0, 2**64 - 1)}
# The library has renamed this option.
WITH_DEFAULTS = {name: True for name in inspect.signature(json_format.MessageToDict).parameters
                 if name in ("including_default_value_fields",
                             "always_print_fields_with_no_presence")}


def text(dice):
    return "".join(dice.choices('az "\\\n\0é€😀', k=dice.choice([0, 1, 5, 200])))


def scalar(dice, field):
    if field.cpp_type in RANGES:
        low, high = RANGES[field.cpp_type]
        return dice.choice([low, high, 0, dice.randint(low, high), dice.randint(0, 300)])
    if field.type == Field.TYPE_DOUBLE:
        return dice.choice([dice.random() * 10.0 ** dice.randint(-320, 308), -0.1, 5e-324,
                            float("inf"), float("-inf")])
    if field.type == Field.TYPE_FLOAT:
        return struct.unpack("f", struct.pack("f", dice.random() * 10 ** dice.randint(-30, 38)))[0]
    if field.type == Field.TYPE_ENUM:
        return dice.choice([0, 1, -5, 77])
    if field.type == Field.TYPE_BOOL:
        return dice.random() < 0.5
    return text(dice) if field.type == Field.TYPE_STRING else dice.randbytes(dice.randint(0, 9))


def any_json(dice, depth=2):
    if depth and dice.random() < 0.5:
        return dice.choice([[any_json(dice, depth - 1)], {text(dice): any_json(dice, depth - 1)}])
    return dice.choice([None, True, False, dice.random(), text(dice), [], {}])


def fill(dice, message, depth):
    message.SetInParent()
    name = message.DESCRIPTOR.name
    nanos = dice.choice([0, 5_000_000, 7000, dice.randrange(10**9)])
    if name == "Timestamp":
        message.seconds, message.nanos = dice.randint(-62135596800, 253402300799), nanos
    elif name == "Duration":
        sign = dice.choice([-1, 1])
        # Neither is 0, or two that merge could differ in their signs.
        message.seconds, message.nanos = sign * dice.choice([9, 315576000000]), sign * (nanos or 1)
    elif name == "FieldMask":
        message.paths.extend(dice.sample(["a", "b_c.d_e", "long_field_name"], dice.randint(0, 3)))
    elif name in ("Value", "Struct", "ListValue"):
        value = any_json(dice)
        json_format.ParseDict({"Struct": {"k": value}, "ListValue": [value]}.get(name, value),
                              message)
    elif name == "Any":
        inner = dice.choice(["lab.Reply", "google.protobuf.Duration", "google.protobuf.Value"])
        message.type_url = f"type.googleapis.com/{inner}"
        message.value = fill(dice, message_class(inner)(), 1).SerializeToString() or b"\x10\x01"
    else:
        for field in message.DESCRIPTOR.fields:
            if dice.random() < 0.5 and (depth or not field.message_type):
                fill_field(dice, message, field, depth - 1)
    return message


def fill_field(dice, message, field, depth):
    place = getattr(message, field.name)
    if field.label != Field.LABEL_REPEATED:
        if field.message_type:
            fill(dice, place, depth)
        else:
            setattr(message, field.name, scalar(dice, field))
        return
    for _ in range(dice.randint(1, 3)):
        if not field.message_type:
            place.append(scalar(dice, field))
        elif not field.message_type.GetOptions().map_entry:
            fill(dice, place.add(), depth)
        else:
            key, value = field.message_type.fields
            if value.message_type:
                fill(dice, place[scalar(dice, key)], depth)
            else:
                place[scalar(dice, key)] = scalar(dice, value)


def as_json(message, **options):
    return json_format.MessageToDict(message, descriptor_pool=POOL, **options)


def with_numbers(value, key=""):
    """The library writes a 64-bit integer as a string. No generated text looks like one."""
    if isinstance(value, dict):
        return {name: with_numbers(item, name) for name, item in value.items()}
    if isinstance(value, list):
        return [with_numbers(item) for item in value]
    is_integer = isinstance(value, str) and re.fullmatch(r"-?\d+", value) and key != "someBytes"
    return int(value) if is_integer else value


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_generated_messages(vero, seed):
    dice = random.Random(seed)
    everything = message_class("lab.Everything")
    messages = [fill(dice, everything(), 2) for _ in range(COUNT)]
    # Two messages in a row read as one, merged.
    answers = [message.SerializeToString() + messages[i - 1].SerializeToString() * (i % 2)
               for i, message in enumerate(messages)]
    cases = [{"sent": as_json(message, preserving_proto_field_name=dice.random() < 0.5),
              "answer": with_numbers(as_json(everything.FromString(answer), **WITH_DEFAULTS))}
             for message, answer in zip(messages, answers)]
    vero.write("cases.json", json.dumps(cases).encode())
    with closing(Lab()) as lab:
        lab.mirror_with = answers
        result = vero.run("""
            tasks:
              - name: t
                steps:
                  - grpc: { url: $url, method: lab.Lab/Mirror, proto: $proto,
                            json: "{{ repeat.item.sent }}" }
                    repeat: { over: "json(file('cases.json'))" }
                    assert: [responses all (it.body == it.item.answer)]
            """, url=lab.url, proto=PROTOS / "lab.proto")
    assert result.status == 0
    assert [as_json(everything.FromString(data)) for data in lab.mirrored] == [
        as_json(message) for message in messages]
