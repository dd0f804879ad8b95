package(default_visibility = ["//visibility:public"])

cc_library(
    name = "aead",
    srcs = ["aead.cc"],
    hdrs = ["aead.h"],
    deps = [
        "//core/base:bytes",
        "//core/base:constant_time",
        "//core/base:secret",
        "@system//:sodium",
    ],
)

cc_library(
    name = "message",
    srcs = ["message.cc"],
    hdrs = ["message.h"],
    deps = [
        ":aead",
        "//core/base:bytes",
        "//core/base:hash",
        "//core/base:status",
        "//core/schemes:scheme",
        "@system//:absl",
    ],
)

cc_test(
    name = "message_test",
    size = "small",
    srcs = ["message_test.cc"],
    deps = [
        ":message",
        "//core/base:status",
        "//core/schemes:registry",
        "//core/simd:isa",
        "//core/testing",
        "//core/testing:vectors",
        "@system//:gtest_main",
    ],
)
