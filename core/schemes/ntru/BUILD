package(default_visibility = ["//core:__subpackages__"])

cc_library(
    name = "ntru",
    srcs = [
        "family.cc",
        "ntru.cc",
        "radix.cc",
        "radix.h",
        "sntrup.cc",
    ],
    hdrs = [
        "family.h",
        "schemes.h",
    ],
    copts = ["-O3"],  # Vectorises the loops over coefficients.
    deps = [
        "//core/base:constant_time",
        "//core/base:random",
        "//core/base:status",
        "//core/math:bit_packing",
        "//core/math/polymul",
        "//core/schemes:batch_public_key",
        "//core/schemes:byte_column",
        "//core/schemes:scheme",
        "//core/simd:keccak",
        "//core/simd:sha2",
        "//core/simd:sort",
        "@system//:absl",
    ],
)

cc_test(
    name = "schemes_test",
    size = "small",
    srcs = ["schemes_test.cc"],
    deps = [
        ":ntru",
        "//tests/support:testing",
        "//tests/support:vectors",
        "@system//:gtest_main",
    ],
)
