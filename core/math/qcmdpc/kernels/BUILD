load("//bazel:kernels.bzl", "kernel_library")

package(default_visibility = ["//core/math/qcmdpc:__pkg__"])

cc_library(
    name = "tables",
    hdrs = ["kernels.h"],
    deps = [
        "//core/math/gf2x/kernels:tables",
        "//core/math/qcmdpc:params",
        "//core/simd:dispatch",
    ],
)

kernel_library(
    name = "kernels",
    srcs = ["counters.cc"],
    deps = [
        ":tables",
        "//core/base:constant_time",
        "//core/math/gf2x/kernels:walker",
    ],
)
