package(default_testonly = True)

cc_library(
    name = "require",
    hdrs = ["require.h"],
    visibility = ["//checks:__subpackages__"],
    deps = ["@system//:absl"],
)

cc_binary(
    name = "timing",
    srcs = ["timing.cc"],
    malloc = "//bazel:jemalloc",
    tags = ["manual"],
    deps = [
        ":require",
        "//core/base:stage_timer",
        "//core/schemes:registry",
        "//core/simd:isa",
        "@system//:absl",
    ],
)

cc_test(
    name = "portability_test",
    size = "medium",
    srcs = ["portability_test.cc"],
    linkopts = ["-pthread"],
    deps = [
        ":require",
        "//core/message",
        "//core/schemes:registry",
        "//core/simd:isa",
        "@system//:gtest_main",
    ],
)
