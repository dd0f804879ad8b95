load("//bazel:kernels.bzl", "kernel_library")

package(default_visibility = ["//visibility:private"])

cc_library(
    name = "kernel_table",
    hdrs = [
        "kernels.h",
        "params.h",
    ],
    deps = ["//core/simd:dispatch"],
)

kernel_library(
    name = "kernels",
    srcs = [
        "coding_lanes.h",
        "field_lanes.h",
        "kernels.cc",
        "ntt_lanes.h",
    ],
    deps = [
        ":kernel_table",
        "//core/base:bytes",
        "//core/base:constant_time",
        "//core/simd:lanes",
    ],
)

cc_library(
    name = "mlkem",
    srcs = [
        "encoding.cc",
        "mlkem.cc",
        "sampling.cc",
    ],
    hdrs = [
        "encoding.h",
        "mlkem.h",
        "sampling.h",
    ],
    visibility = [
        "//core:__subpackages__",
        "//tests:__subpackages__",
    ],
    deps = [
        ":kernel_table",
        ":kernels",
        "//core/base:bytes",
        "//core/base:constant_time",
        "//core/base:hash",
        "//core/base:secret",
        "//core/base:stage_timer",
        "//core/simd:keccak",
    ],
)

cc_library(
    name = "known_answers",
    testonly = True,
    srcs = ["known_answers.cc"],
    hdrs = ["known_answers.h"],
    data = glob(["testdata/*"]),
    visibility = ["//core/schemes:__subpackages__"],
    deps = [
        "//core/base:bytes",
        "//tests/support:testing",
    ],
)

cc_test(
    name = "mlkem_test",
    size = "medium",
    srcs = ["mlkem_test.cc"],
    deps = [
        ":kernel_table",
        ":known_answers",
        ":mlkem",
        "//tests/support:testing",
        "@system//:gtest_main",
    ],
)
