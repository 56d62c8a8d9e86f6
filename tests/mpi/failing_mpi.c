/* Preloaded, it makes one call in rank 1 return an error, as MPI does under MPI_ERRORS_RETURN.
 * FAILING_CALL=MPI_Allreduce:3 picks the third call of that function. */
#include <mpi.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

static bool fails(const char *name) {
  static long count;
  const char *chosen = getenv("FAILING_CALL");
  size_t length = strlen(name);
  int rank = 0;
  PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank == 1 && chosen && strncmp(chosen, name, length) == 0 &&
         ++count == strtol(chosen + length + 1, NULL, 10);
}

int MPI_Comm_dup(MPI_Comm comm, MPI_Comm *newcomm) {
  return fails(__func__) ? MPI_ERR_OTHER : PMPI_Comm_dup(comm, newcomm);
}

int MPI_Allreduce(const void *sendbuf, void *recvbuf, int count, MPI_Datatype datatype, MPI_Op op,
                  MPI_Comm comm) {
  return fails(__func__) ? MPI_ERR_OTHER : PMPI_Allreduce(sendbuf, recvbuf, count, datatype, op, comm);
}

int MPI_Alltoallv(const void *sendbuf, const int sendcounts[], const int sdispls[], MPI_Datatype sendtype,
                  void *recvbuf, const int recvcounts[], const int rdispls[], MPI_Datatype recvtype,
                  MPI_Comm comm) {
  if (fails(__func__))
    return MPI_ERR_OTHER;
  return PMPI_Alltoallv(sendbuf, sendcounts, sdispls, sendtype, recvbuf, recvcounts, rdispls, recvtype, comm);
}
