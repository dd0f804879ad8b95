package(default_visibility = [
    "//cli:__subpackages__",
    "//keystore:__subpackages__",
    "//server:__subpackages__",
    "//tests:__subpackages__",
])

cc_library(
    name = "file_names",
    srcs = ["file_names.cc"],
    hdrs = ["file_names.h"],
    deps = [
        ":key_id",
        ":name_state",
        "@system//:absl",
    ],
)

cc_library(
    name = "fingerprint",
    srcs = ["fingerprint.cc"],
    hdrs = ["fingerprint.h"],
    deps = [
        "//util:log",
        "@system//:absl",
    ],
)

cc_library(
    name = "key_admin",
    srcs = ["key_admin.cc"],
    hdrs = ["key_admin.h"],
    deps = [
        ":key_directory",
        ":key_id",
        ":state_file",
        ":versions",
        ":wrapping_key",
        "//core/base:constant_time",
        "//core/base:status",
        "//core/schemes:scheme",
        "//util:files",
        "@system//:absl",
    ],
)

cc_library(
    name = "key_directory",
    srcs = ["key_directory.cc"],
    hdrs = ["key_directory.h"],
    deps = [
        ":file_names",
        ":key_file",
        ":key_history",
        ":key_id",
        ":key_set",
        ":name_state",
        ":state_file",
        ":wrapping_key",
        "//core/base:status",
        "//core/schemes:registry",
        "//util:change_detector",
        "//util:files",
        "//util:log",
        "@system//:absl",
    ],
)

cc_library(
    name = "key_file",
    srcs = ["key_file.cc"],
    hdrs = ["key_file.h"],
    deps = [
        ":key_id",
        ":name_state",
        ":wrapping_key",
        "//core/base:aead",
        "//core/base:bytes",
        "//core/base:constant_time",
        "//core/base:hash",
        "//core/base:random",
        "//core/base:secret",
        "//core/base:status",
        "@system//:absl",
    ],
)

cc_library(
    name = "key_forms",
    srcs = ["key_forms.cc"],
    hdrs = ["key_forms.h"],
    deps = [
        ":key_set",
        "//core/base:bytes",
        "//core/base:status",
        "//core/schemes:scheme",
        "@system//:absl",
    ],
)

cc_library(
    name = "key_history",
    srcs = ["key_history.cc"],
    hdrs = ["key_history.h"],
    deps = [
        ":file_names",
        ":key_id",
        ":key_set",
        ":name_state",
        "//core/base:status",
        "@system//:absl",
    ],
)

cc_library(
    name = "key_id",
    srcs = ["key_id.cc"],
    hdrs = ["key_id.h"],
    deps = [
        "//core/base:status",
        "//util:log",
        "@system//:absl",
    ],
)

cc_library(
    name = "key_set",
    srcs = ["key_set.cc"],
    hdrs = ["key_set.h"],
    deps = [
        ":fingerprint",
        ":key_id",
        "//core/base:hash",
        "//core/base:secret",
        "//core/base:status",
        "//core/schemes:scheme",
        "//util:log",
        "@system//:absl",
    ],
)

cc_library(
    name = "name_state",
    srcs = ["name_state.cc"],
    hdrs = ["name_state.h"],
    deps = ["@system//:absl"],
)

cc_library(
    name = "state_file",
    srcs = ["state_file.cc"],
    hdrs = ["state_file.h"],
    deps = [
        ":key_id",
        ":name_state",
        "//core/base:bytes",
        "//core/base:hash",
        "@system//:absl",
    ],
)

cc_library(
    name = "versions",
    srcs = ["versions.cc"],
    hdrs = ["versions.h"],
    deps = [
        ":key_history",
        ":name_state",
    ],
)

cc_library(
    name = "wrapping_key",
    srcs = ["wrapping_key.cc"],
    hdrs = ["wrapping_key.h"],
    deps = [
        "//core/base:aead",
        "//core/base:bytes",
        "//core/base:constant_time",
        "//core/base:hash",
        "//core/base:secret",
    ],
)

cc_test(
    name = "formats_test",
    size = "small",
    srcs = ["formats_test.cc"],
    data = ["//tests/fixtures"],
    deps = [
        ":key_admin",
        ":key_directory",
        ":key_file",
        ":key_forms",
        ":key_id",
        ":state_file",
        "//core/schemes:registry",
        "//core/simd:isa",
        "//tests/support:testing",
        "//util:testing",
        "@system//:gtest_main",
    ],
)

cc_test(
    name = "key_history_test",
    size = "small",
    srcs = ["key_history_test.cc"],
    deps = [
        ":key_history",
        "//util:testing",
        "@system//:gtest_main",
    ],
)
