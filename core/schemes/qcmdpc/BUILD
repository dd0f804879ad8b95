package(default_visibility = [
    "//core:__subpackages__",
    "//loadtest/kernels:__subpackages__",
])

cc_library(
    name = "qcmdpc",
    srcs = ["schemes.cc"],
    hdrs = [
        "schemes.h",
        "short_key.h",
    ],
    visibility = [
        "//cli/io:__pkg__",
        "//core:__subpackages__",
        "//tests:__subpackages__",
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
        "//core/math/gf2x",
        "//core/math/qcmdpc",
        "//core/schemes:scheme",
        "//core/simd:keccak",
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
        "//tests/support:testing",
        "//tests/support:vectors",
        "@system//:gtest_main",
    ],
)
