package(default_visibility = [
    "//server:__subpackages__",
    "//tests:__subpackages__",
])

cc_library(
    name = "ephemeral",
    srcs = [
        "issued_keys.cc",
        "key_pools.cc",
    ],
    hdrs = [
        "issued_keys.h",
        "key_pools.h",
    ],
    deps = [
        "//core/base:constant_time",
        "//core/base:hash",
        "//core/base:random",
        "//core/base:secret",
        "//core/schemes:scheme",
        "//server/batching:job",
        "//util:log",
        "//util:mutex",
        "//util:refusal",
        "@system//:absl",
        "@system//:sodium",
    ],
)

cc_test(
    name = "ephemeral_test",
    size = "small",
    srcs = ["ephemeral_test.cc"],
    deps = [
        ":ephemeral",
        "@system//:gtest_main",
    ],
)
