package(default_visibility = ["//core:__subpackages__"])

cc_library(
    name = "mlkem",
    srcs = ["schemes.cc"],
    hdrs = ["schemes.h"],
    deps = [
        "//core/base:constant_time",
        "//core/base:random",
        "//core/base:status",
        "//core/mlkem",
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
        "//core/mlkem:known_answers",
        "//core/testing",
        "@system//:gtest_main",
    ],
)
