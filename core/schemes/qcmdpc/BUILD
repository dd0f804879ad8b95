package(default_visibility = ["//core:__subpackages__"])

cc_library(
    name = "qcmdpc",
    srcs = ["schemes.cc"],
    hdrs = [
        "schemes.h",
        "short_key.h",
    ],
    visibility = [
        "//checks:__subpackages__",
        "//cli/io:__pkg__",
        "//core:__subpackages__",
    ],
    deps = [
        ":kem",
        "//core/base:random",
        "//core/schemes:scheme",
        "@system//:absl",
    ],
)

cc_library(
    name = "kem",
    srcs = [
        "kem.cc",
        "keys.cc",
    ],
    hdrs = [
        "kem.h",
        "keys.h",
    ],
    deps = [
        "//core/base:constant_time",
        "//core/base:stage_timer",
        "//core/qcmdpc",
        "//core/schemes:scheme",
        "//core/simd:keccak",
        "@system//:absl",
    ],
)

cc_binary(
    name = "trials",
    srcs = ["trials.cc"],
    deps = [
        ":kem",
        "//core/base:hash",
        "//core/qcmdpc",
        "//core/simd:isa",
        "@system//:absl",
    ],
)

cc_test(
    name = "schemes_test",
    size = "small",
    srcs = ["schemes_test.cc"],
    deps = [
        ":kem",
        ":qcmdpc",
        "//core/base:hash",
        "//core/testing",
        "//core/testing:vectors",
        "@system//:gtest_main",
    ],
)
