load("//bazel:kernels.bzl", "kernel_library")

package(default_testonly = True)

kernel_library(
    name = "kernels",
    srcs = ["plants.cc"],
    visibility = ["//tests/constant_time:__pkg__"],
    deps = [
        "//core/base:constant_time",
        "//core/simd/kernels:lanes",
        "//tests/constant_time:plants",
    ],
)
