// The built-in classes have these properties. The C interface cannot: users' classes would have to implement them.
namespace Cumem {
	public interface Memory {
		public Cumem.Context? context { get; }
		public size_t size { get; }
	}
}
