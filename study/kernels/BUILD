load("//bazel:kernels.bzl", "kernel_library")

package(default_visibility = ["//study:__pkg__"])

cc_library(
    name = "tables",
    hdrs = ["kernels.h"],
    deps = ["//core/simd:dispatch"],
)

kernel_library(
    name = "cfs",
    srcs = ["cfs.cc"],
    copts = ["-Wno-psabi"],
    deps = [
        ":tables",
        "//core/math/goppa/kernels:field",
    ],
)

kernel_library(
    name = "glp",
    srcs = ["glp.cc"],
    deps = [
        ":tables",
        "//core/simd/kernels:shorts",
    ],
)
