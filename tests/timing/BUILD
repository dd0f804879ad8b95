package(default_testonly = True)

cc_binary(
    name = "timing",
    srcs = ["timing.cc"],
    malloc = "//bazel:jemalloc",
    tags = ["manual"],
    deps = [
        "//core/base:stage_timer",
        "//core/envelopes",
        "//core/schemes:registry",
        "//core/simd:isa",
        "//tests/support:require",
        "//tests/support:schemes",
        "@system//:absl",
    ],
)
