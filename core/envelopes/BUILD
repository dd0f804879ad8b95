package(default_visibility = ["//visibility:public"])

cc_library(
    name = "message",
    srcs = ["message.cc"],
    hdrs = ["message.h"],
    deps = [
        "//core/base:aead",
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
        "//tests/support:testing",
        "//tests/support:vectors",
        "@system//:gtest_main",
    ],
)
