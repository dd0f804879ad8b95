package(default_visibility = ["//visibility:private"])

cc_library(
    name = "curve25519",
    srcs = ["x25519.cc"],
    hdrs = ["x25519.h"],
    visibility = ["//core:__subpackages__"],
    deps = [
        "//core/base:bytes",
        "//core/base:constant_time",
        "//core/base:secret",
        "//core/base:stage_timer",
        "//core/simd:dispatch",
        "@system//:sodium",
    ],
)
