load("//bazel:kernels.bzl", "kernel_library")

package(default_visibility = [
    "//core:__subpackages__",
    "//tests:__subpackages__",
])

cc_library(
    name = "isa",
    srcs = ["isa.cc"],
    hdrs = ["isa.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":dispatch",
        "@system//:absl",
    ],
)

cc_library(
    name = "dispatch",
    hdrs = ["dispatch.h"],
)

# For kernels only.
cc_library(
    name = "lanes",
    textual_hdrs = [
        "keccak_lanes.h",
        "lanes.h",
        "transpose.h",
    ],
    deps = ["//core/base:bytes"],
)

cc_library(
    name = "keccak",
    hdrs = ["keccak.h"],
    deps = [
        ":dispatch",
        ":keccak_kernels",
        "//core/base:bytes",
    ],
)

kernel_library(
    name = "keccak_kernels",
    srcs = [
        "keccak.h",
        "keccak_lanes.cc",
    ],
    deps = [
        ":lanes",
        "//core/base:secret",
    ],
)

cc_library(
    name = "sort",
    hdrs = ["sort.h"],
    deps = [
        ":dispatch",
        ":sort_kernels",
    ],
)

kernel_library(
    name = "sort_kernels",
    srcs = [
        "sort.h",
        "sort_lanes.cc",
    ],
    deps = [":lanes"],
)

cc_test(
    name = "simd_test",
    size = "small",
    srcs = [
        "isa_test.cc",
        "keccak_test.cc",
        "sort_test.cc",
    ],
    deps = [
        ":isa",
        ":keccak",
        ":sort",
        "//tests/support:testing",
        "@system//:crypto",
        "@system//:gtest_main",
    ],
)
