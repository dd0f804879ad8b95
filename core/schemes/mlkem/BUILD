package(default_visibility = ["//core:__subpackages__"])

cc_library(
    name = "mlkem",
    srcs = ["schemes.cc"],
    hdrs = ["schemes.h"],
    deps = [
        "//core/base:constant_time",
        "//core/base:random",
        "//core/base:status",
        "//core/math/mlkem",
        "//core/schemes:batch_public_key",
        "//core/schemes:scheme",
        "@system//:absl",
    ],
)

cc_test(
    name = "schemes_test",
    size = "small",
    srcs = ["schemes_test.cc"],
    deps = [
        ":mlkem",
        "//core/math/mlkem",
        "//core/math/mlkem:known_answers",
        "//tests/support:testing",
        "//tests/support:vectors",
        "@system//:gtest_main",
    ],
)
