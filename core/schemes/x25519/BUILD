package(default_visibility = ["//core:__subpackages__"])

cc_library(
    name = "x25519",
    srcs = [
        "dhkem.cc",
        "low_order.h",
        "xwing.cc",
    ],
    hdrs = ["schemes.h"],
    deps = [
        "//core/base:bytes",
        "//core/base:random",
        "//core/base:secret",
        "//core/base:stage_timer",
        "//core/base:status",
        "//core/math/curve25519",
        "//core/math/mlkem",
        "//core/schemes:scheme",
        "//core/simd:keccak",
        "@system//:absl",
        "@system//:crypto",
    ],
)
