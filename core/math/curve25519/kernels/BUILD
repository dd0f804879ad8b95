load("//bazel:kernels.bzl", "kernel_library")

package(default_visibility = ["//core/math/curve25519:__pkg__"])

cc_library(
    name = "tables",
    hdrs = ["kernels.h"],
    deps = [
        "//core/base:bytes",
        "//core/simd:dispatch",
    ],
)

kernel_library(
    name = "kernels",
    srcs = [
        "field.h",
        "ladder.cc",
        "limbs.h",
        "products_26.h",
        "products_51.h",
    ],
    deps = [
        ":tables",
        "//core/base:bytes",
        "//core/base:secret",
        "//core/simd/kernels:lanes",
    ],
)
