use permit_engine::{Client, Dispatch, Memory, Result};
pub trait All {
    async fn perform_all(
        &self,
        calls: Vec<(String, permit_kernel::Arguments)>,
    ) -> Result<Vec<Dispatch>>;
}
impl All for Client {
    async fn perform_all(
        &self,
        calls: Vec<(String, permit_kernel::Arguments)>,
    ) -> Result<Vec<Dispatch>> {
        futures::future::try_join_all(
            calls.into_iter().map(|(n, a)| async move { self.perform(&n, a).await }),
        )
        .await
    }
}
pub trait Again {
    fn type_again(&self, _: permit_kernel::ReadableId) -> Result<()> {
        Ok(())
    }
}
impl Again for Memory {}
