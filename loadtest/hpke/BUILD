# `./dev bench-hpke` runs this beside the programs in circl/ and crate/.
cc_binary(
    name = "open",
    testonly = True,
    srcs = ["open.cc"],
    malloc = "//bazel:jemalloc",
    deps = [
        "//core/envelopes",
        "//core/schemes:registry",
        "//core/simd:isa",
        "//tests/support:require",
        "//tests/support:testing",
        "@system//:absl",
    ],
)
