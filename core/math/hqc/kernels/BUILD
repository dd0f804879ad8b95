load("//bazel:kernels.bzl", "kernel_library")

package(default_visibility = ["//core/math/hqc:__pkg__"])

cc_library(
    name = "tables",
    hdrs = ["kernels.h"],
    deps = [
        "//core/math/hqc:params",
        "//core/simd:dispatch",
    ],
)

kernel_library(
    name = "kernels",
    srcs = [
        "field.h",
        "kernels.cc",
        "reed_muller.h",
        "reed_solomon.h",
    ],
    deps = [
        ":tables",
        "//core/base:bytes",
        "//core/math/gf2x/kernels:walker",
        "//core/math/hqc:params",
        "//core/simd/kernels:lanes",
    ],
)
