load(":codegen.bzl", "cc_grpc_service")

package(default_visibility = [
    "//cli:__subpackages__",
    "//loadtest:__subpackages__",
    "//server:__subpackages__",
    "//tests:__subpackages__",
])

cc_grpc_service(
    name = "kem",
    src = "pqbatch/v1/kem.proto",
)

cc_grpc_service(
    name = "health",
    src = "grpc/health/v1/health.proto",
)
