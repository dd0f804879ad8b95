package(default_visibility = [
    "//cli:__subpackages__",
    "//loadtest:__subpackages__",
])

cc_library(
    name = "bench",
    srcs = [
        "commands.cc",
    ],
    hdrs = [
        "commands.h",
    ],
    deps = [
        "//cli:command",
        "//core/base:status",
        "//core/schemes:registry",
        "//core/schemes:scheme",
        "//core/simd:isa",
        "//loadtest/kernels:measure",
        "//loadtest/kernels:peers",
        "//loadtest/kernels:timing",
        "@system//:absl",
    ],
)

cc_test(
    name = "bench_test",
    size = "small",
    srcs = ["bench_test.cc"],
    deps = [
        ":bench",
        "//cli:parser",
        "//core/base:stage_timer",
        "//core/schemes:registry",
        "//core/simd:isa",
        "//loadtest/kernels:measure",
        "//loadtest/kernels:peers",
        "//loadtest/kernels:timing",
        "@system//:gtest_main",
    ],
)
