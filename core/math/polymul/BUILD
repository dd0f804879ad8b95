package(default_visibility = [
    "//core:__subpackages__",
    "//loadtest/kernels:__subpackages__",
])

cc_library(
    name = "polymul",
    srcs = [
        "inversion.cc",
        "multiplier.cc",
    ],
    hdrs = [
        "inversion.h",
        "multiplier.h",
    ],
    deps = [
        "//core/base:constant_time",
        "//core/base:secret",
        "//core/math:inversion",
        "//core/math/polymul/kernels",
        "//core/math/polymul/kernels:tables",
        "//core/simd:dispatch",
    ],
)

cc_test(
    name = "polymul_test",
    size = "small",
    srcs = ["polymul_test.cc"],
    deps = [
        ":polymul",
        "//core/simd:isa",
        "//tests/support:testing",
        "@system//:gtest_main",
    ],
)
