package(default_visibility = ["//server:__subpackages__"])

cc_library(
    name = "acceptor",
    srcs = [
        "acceptor.cc",
        "address.cc",
    ],
    hdrs = [
        "acceptor.h",
        "address.h",
    ],
    deps = [
        "//util:files",
        "//util:log",
        "//util:mutex",
        "@system//:absl",
    ],
)

cc_library(
    name = "tls_files",
    srcs = ["tls_files.cc"],
    hdrs = ["tls_files.h"],
    linkopts = ["-lssl"],
    deps = [
        "//core/base:secret",
        "//core/base:status",
        "//util:files",
        "@system//:absl",
        "@system//:crypto",
    ],
)

cc_library(
    name = "rpc",
    srcs = [
        "convert.h",
        "identity.cc",
        "listeners.cc",
        "service.cc",
        "service.h",
        "stream.cc",
        "stream.h",
        "grpc_internals.cc",
"outbox.cc",
"outbox.h",
        "grpc_internals.h",
    ],
    hdrs = [
        "identity.h",
        "listeners.h",
    ],
    linkopts = ["-Wl,--push-state,--no-as-needed,-lgrpc++_reflection,--pop-state"],
    deps = [
        ":acceptor",
        ":tls_files",
        "//core/base:status",
        "//proto:health_messages",
        "//util:mutex",
        "//server/call",
        "//server/call:messages",
        "//util:log",
        "@system//:absl",
        "@system//:grpc",
    ],
)
