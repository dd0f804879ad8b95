package(default_visibility = [
    "//server:__subpackages__",
    "//tests:__subpackages__",
])

cc_library(
    name = "messages",
    srcs = [
        "messages.cc",
        "wire.h",
    ],
    hdrs = [
        "messages.h",
        "reply.h",
    ],
    deps = [
        "//core/base:bytes",
        "//core/base:secret",
        "//core/schemes:scheme",
        "//proto:kem_messages",
        "//server/keys:key_ring",
        "//server/metrics",
        "@system//:absl",
        "@system//:protobuf",
    ],
)

cc_library(
    name = "calls",
    srcs = [
        "call.cc",
        "ephemeral_keys_call.cc",
        "list_keys_call.cc",
        "private_key_calls.cc",
        "private_key_parts.cc",
        "private_key_parts.h",
        "public_key_calls.cc",
        "queued_call.cc",
        "queued_call.h",
    ],
    hdrs = [
        "backend.h",
        "call.h",
        "calls.h",
    ],
    deps = [
        ":messages",
        "//core/base:status",
        "//core/envelopes:message",
        "//core/schemes:registry",
        "//server/access:audit_log",
        "//server/access:policy",
        "//server/batching:batcher",
        "//server/ephemeral",
        "//server/keys:key_ring",
        "//server/metrics",
        "//util:log",
        "@system//:absl",
    ],
)

cc_test(
    name = "messages_test",
    size = "small",
    srcs = ["messages_test.cc"],
    deps = [
        ":messages",
        "//proto:kem_messages",
        "@system//:gtest_main",
    ],
)
