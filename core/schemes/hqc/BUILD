package(default_visibility = ["//core:__subpackages__"])

cc_library(
    name = "hqc",
    srcs = ["schemes.cc"],
    hdrs = ["schemes.h"],
    deps = [
        "//core/base:random",
        "//core/math/hqc",
        "//core/schemes:batch_public_key",
        "//core/schemes:scheme",
        "@system//:absl",
    ],
)
