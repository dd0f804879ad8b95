load("//bazel:kernels.bzl", "kernel_library")

package(default_visibility = [
    "//core:__subpackages__",
    "//loadtest/kernels:__subpackages__",
])

cc_library(
    name = "qcmdpc",
    srcs = [
        "decoder.cc",
        "inversion.cc",
        "ring.cc",
    ],
    hdrs = [
        "decoder.h",
        "inversion.h",
        "ring.h",
    ],
    deps = [
        ":kernel_table",
        ":kernels",
        "//core/base:bytes",
        "//core/base:constant_time",
        "//core/base:secret",
        "//core/base:stage_timer",
        "//core/simd:dispatch",
    ],
)

cc_library(
    name = "kernel_table",
    hdrs = [
        "kernels.h",
        "params.h",
    ],
    deps = [
        "//core/base:bytes",
        "//core/simd:dispatch",
    ],
)

kernel_library(
    name = "kernels",
    srcs = [
        "carryless.h",
        "karatsuba.h",
        "kernels.cc",
        "multiply.cc",
        "sample.cc",
        "shifter.h",
        "square.cc",
        "tally.cc",
        "target.h",
        "walk.cc",
    ],
    visibility = ["//visibility:private"],
    deps = [
        ":kernel_table",
        "//core/base:constant_time",
        "//core/simd:lanes",
    ],
)

cc_test(
    name = "qcmdpc_test",
    size = "small",
    srcs = [
        "decoder_test.cc",
        "naive.h",
        "ring_test.cc",
    ],
    # Lets the compiler vectorise the naive loops, which take 10^9 steps.
    copts = ["-O3"],
    deps = [
        ":qcmdpc",
        "//core/simd:isa",
        "//tests/support:testing",
        "@system//:gtest_main",
    ],
)
