def test_express_routers_are_followed_through_requires_loops_and_functions(crib, project):
    files = {
        "package.json": "{}",
        "app.js": """
            const express = require('express');
            const { BASE } = require('./config');
            const app = express();
            app.get('env');
            app.use(express.json());
            app.use(`${BASE}/v1`, auth, require('./routes'));
            require('./health')(app);
            // app.get('/commented', h);
            axios.get('/not-a-route', options);
        """,
        "config.js": "exports.BASE = process.env.BASE || '/api';",
        "health.js": "module.exports = function (app) { app.all(['/up', /^\\/ok$/], h); };",
        "routes/index.js": """
            const router = require('express').Router();
            [{ path: '/users', route: require('./users') }].forEach(({ path, route }) => {
              router.use(path, route);
            });
            module.exports = router;
        """,
        "routes/users.js": """
            const { Router } = require('express');
            const users = module.exports = Router();
            users.route('/').all(check)
              .get(list)
              .post(controller.create);
            users.delete('/:id(\\\\d+)/:part?', remove);
        """,
    }
    assert project(files) == {
        *("ANY /up", "ANY /ok", "GET /api/v1/users", "POST /api/v1/users"),
        *("DELETE /api/v1/users/{id}", "DELETE /api/v1/users/{id}/{part}"),
    }
    [post] = crib.items("extract-endpoints", filePath="routes/users.js", filter="POST")
    assert (post["line"], post["handler"]) == (6, "controller.create")


def test_express_in_typescript_with_classes_factories_and_barrels(project):
    files = {
        "tsconfig.json": '{"compilerOptions": {"baseUrl": ".", "paths": {"@/*": ["src/*"]}}}',
        "src/main.ts": """
            import express, { Application } from 'express';
            import { Orders, tags } from '@/routes';
            class App {
              public app: Application;
              constructor(routes: Routes[]) { this.app = express(); this.mount(routes); }
              private mount(routes: Routes[]) {
                for (const each of routes) this.app.use('/v2', each.router);
                this.app.use('/tags', tags());
              }
            }
            new App([new Orders()]);
        """,
        "src/routes/index.ts": "export * from './orders';export { default as tags } from './tags'",
        "src/routes/orders.ts": """
            import { Router } from 'express';
            export class Orders {
              path = '/orders';
              router: Router = Router();
              constructor() { this.router.put(`${this.path}/:id`, h); }
            }
        """,
        "src/routes/tags.ts": """
            import * as express from 'express';
            export default function () {
              return express.Router().get('/files{/*rest}', h);
            }
        """,
    }
    assert project(files) == {"PUT /v2/orders/{id}", "GET /tags/files", "GET /tags/files/{rest}"}


def test_routes_on_an_application_that_is_handed_in_come_with_a_note(crib, project):
    assert project({"r.js": "module.exports = (app) => { app.get('/a', h); };"}) == {"GET /a"}
    assert "prefix may be missing" in crib.call("extract-endpoints", filePath="r.js")["notes"][0]


def test_nest_prefix_versions_and_router_module(crib, project):
    files = {
        "src/main.ts": """
            import { NestFactory } from '@nestjs/core';
            async function bootstrap() {
              const app = await NestFactory.create(AppModule);
              app.setGlobalPrefix('api', { exclude: ['health'] });
              app.enableVersioning({ type: VersioningType.URI, defaultVersion: '1' });
            }
            bootstrap();
        """,
        "src/app.module.ts": """
            import { Cats } from './cats';
            @Module({ controllers: [Cats] })
            class PetsModule {}
            @Module({ imports: [RouterModule.register([{ path: 'pets', module: PetsModule }])] })
            export class AppModule {}
        """,
        "src/cats.ts": """
            enum Paths { Cats = 'cats' }
            class NewCat { name: string; tags?: string[]; }
            @Controller(Paths.Cats)
            export class Cats {
              @Get([':id', 'by/:id'])
              // a remark
              one(@Param('id') id: number, @Query('full') full?: boolean) {}
              @Version('2') @Post()
              add(@Body() cat: NewCat): Promise<NewCat[]> {}
              helper() {}
            }
            @Controller({ path: 'health', version: VERSION_NEUTRAL })
            class Health { @Get() up() {} }
        """,
    }
    assert project(files) == {
        *("GET /api/v1/pets/cats/{id}", "GET /api/v1/pets/cats/by/{id}"),
        *("POST /api/v2/pets/cats", "GET /health"),
    }
    document = crib.call("generate-openapi", filePath="src")["document"]
    assert document["paths"]["/api/v1/pets/cats/{id}"]["get"]["parameters"] == [
        {"name": "id", "in": "path", "required": True, "schema": {"type": "number"}},
        {"name": "full", "in": "query", "required": False, "schema": {"type": "boolean"}},
    ]
    assert list(document["paths"]["/api/v2/pets/cats"]["post"]["responses"]) == ["201"]
    assert document["components"]["schemas"]["NewCat"]["required"] == ["name"]
