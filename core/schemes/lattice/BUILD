package(default_visibility = ["//core:__subpackages__"])

cc_library(
    name = "lattice",
    srcs = [
        "groups.h",
        "newhope.cc",
        "saber.cc",
    ],
    hdrs = ["schemes.h"],
    copts = ["-O3"],  # Vectorises the loops over coefficients.
    deps = [
        "//core/base:constant_time",
        "//core/base:random",
        "//core/base:status",
        "//core/math:bit_packing",
        "//core/math/ntt",
        "//core/schemes:batch_public_key",
        "//core/schemes:byte_column",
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
        ":lattice",
        "//tests/support:testing",
        "//tests/support:vectors",
        "@system//:gtest_main",
    ],
)
